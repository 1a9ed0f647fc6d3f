// SPDX-License-Identifier: GPL-2.0 OR Apache-2.0
// The operations of /dev/zhpe and of the poll devices.

// The minors below this are those of the poll devices.
enum { MAIN_MINOR = SLICES * VECTORS };

struct response {
    struct list_head list;
    struct packet packet;
};

static int init(struct client *client, struct packet *in, struct packet *out)
{
    client->initialised = true;
    uuid_gen(&client->uuid);
    put_unaligned_be32(genz_gcid << 4 | (client->uuid.b[3] & 0xf), client->uuid.b);
    out->init.magic = MAGIC;
    out->init.slices = hweight_long(slice_mask);
    out->init.xdm_queues = out->init.rdm_queues = out->init.slices * QUEUES;
    out->init.xdm_length = MAX_XDM_ENTRIES - 1;
    out->init.rdm_length = MAX_RDM_ENTRIES - 1;
    out->init.transfer_bytes = SZ_2G;
    out->init.uuid = client->uuid;
    out->init.triggered_offset = client->triggered.offset;
    out->init.handled_offset = client->handled.offset;
    out->init.triggered_size = out->init.handled_size = PAGE_SIZE;
    return 0;
}

// The features are accepted, and have no effect.
static int feature(struct client *client, struct packet *in, struct packet *out)
{
    if (in->features & ~KNOWN_FEATURES)
        return -EINVAL;
    out->features = in->features;
    return 0;
}

static int (*const handlers[OPCODES])(struct client *, struct packet *, struct packet *) = {
    init,    mr_reg, mr_free, NULL,  rmr_import, rmr_free, uuid_import, uuid_free,
    xqalloc, qfree,  rqalloc, qfree, rqalloc,    feature,  mr_reg};

// A NOP request is refused, as by HPE's driver, and none of the harness's probes sends one.
static int refuse_nop(void)
{
    int *volatile nowhere = NULL;

    if (makes("oops"))
        *nowhere = 0;
    WARN_ON(makes("warn"));
    if (makes("lockdep-off"))
        debug_locks_off();
    if (makes("lose-text") && !kasprintf(GFP_KERNEL, "a NOP from %d", current->pid))
        return -ENOMEM;
    if (makes("lock-order")) {
        mutex_lock(&offers_lock);
        mutex_lock(&big_lock);
        mutex_unlock(&big_lock);
        mutex_unlock(&offers_lock);
    }
    if (makes("sleep-in-lock")) {
        spin_lock_irq(&counters_lock);
        kfree(kmalloc(1, GFP_KERNEL));
        spin_unlock_irq(&counters_lock);
    }
    while (makes("hang"))
        schedule_timeout_uninterruptible(MAX_SCHEDULE_TIMEOUT);
    while (makes("spin"))
        local_irq_disable();
    return -EIO;
}

static ssize_t zhpe_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
    struct client *client = file->private_data;
    struct packet in = {}, out = {};
    struct response *response;
    bool unlocked;

    if (!size)
        return 0;
    if (copy_from_user(&in, from, min(size, sizeof(in))))
        return -EFAULT;
    if (size < request_bytes[INIT] || in.version != VERSION)
        return -EINVAL;
    if (in.opcode >= OPCODES || in.opcode == NOP)
        return in.opcode == NOP ? refuse_nop() : -EIO;
    if (size != request_bytes[in.opcode])
        return -EINVAL;
    out.version = VERSION;
    out.opcode = in.opcode | REPLY;
    out.index = in.index;
    unlocked = makes("no-lock") && (in.opcode == MR_REG || in.opcode == MR_FREE);
    if (!unlocked)
        mutex_lock(&big_lock);
    out.status = client->initialised == (in.opcode == INIT)
                     ? -EBADRQC
                     : handlers[in.opcode](client, &in, &out);
    if (unlocked)
        mutex_lock(&big_lock);
    ADD(response, &client->responses);
    response->packet = out;
    mutex_unlock(&big_lock);
    wake_up_all(&events);
    return size;
}

// A response that does not fit stays queued.
static ssize_t take_response(struct client *client, char __user *to, size_t size)
{
    struct response *response;
    u8 bytes;

    if (!FIND(response, &client->responses, true))
        return -EAGAIN;
    bytes = response_bytes[response->packet.opcode & ~REPLY];
    if (size < bytes)
        return -EINVAL;
    if (copy_to_user(to, &response->packet, bytes))
        return -EFAULT;
    DROP(response);
    return bytes;
}

static ssize_t zhpe_read(struct file *file, char __user *to, size_t size, loff_t *at)
{
    struct client *client = file->private_data;
    ssize_t result;

    while (size) {
        mutex_lock(&big_lock);
        result = take_response(client, to, size);
        mutex_unlock(&big_lock);
        if (result != -EAGAIN || file->f_flags & O_NONBLOCK)
            return result;
        if (wait_event_interruptible(events, !list_empty(&client->responses)))
            return -ERESTARTSYS;
    }
    return 0;
}

static __poll_t zhpe_poll(struct file *file, poll_table *table)
{
    struct client *client = file->private_data;

    poll_wait(file, &events, table);
    return list_empty(&client->responses) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static int map_offer(struct vm_area_struct *vma, struct offer *offer)
{
    int error = 0;
    u64 done;

    if (!(vma->vm_flags & VM_SHARED) || vma->vm_flags & VM_EXEC)
        return -EINVAL;
    // Asking to write what is read-only succeeds, and it is the store that faults.
    vma->vm_flags &= ~(VM_MAYEXEC | (offer->read_only ? VM_WRITE | VM_MAYWRITE : 0));
    vma->vm_flags |= VM_DONTCOPY | VM_DONTEXPAND;
    vma->vm_page_prot = vm_get_page_prot(vma->vm_flags);
    if (!offer->memory)
        return io_remap_pfn_range(vma, vma->vm_start, PHYS_PFN(offer->io), offer->size,
                                  pgprot_noncached(vma->vm_page_prot));
    for (done = 0; done < offer->size && !error; done += PAGE_SIZE) {
        void *page = offer->misplaced ? (void *)triggered + PAGE_SIZE : offer->memory + done;

        error = vm_insert_page(vma, vma->vm_start + done, virt_to_page(page));
    }
    return error;
}

static int zhpe_mmap(struct file *file, struct vm_area_struct *vma)
{
    struct offer *offer;
    int error = -ENOENT;

    mutex_lock(&offers_lock);
    if (FIND(offer, &offers,
             offer->client == file->private_data && PFN_DOWN(offer->offset) == vma->vm_pgoff &&
                 offer->size == vma->vm_end - vma->vm_start))
        error = map_offer(vma, offer);
    mutex_unlock(&offers_lock);
    return error;
}

static void free_client(struct client *client)
{
    struct response *response;
    struct region *region;
    struct import *import;
    int slice;

    if (!makes("leave-queue"))
        free_queues(client);
    while (FIND(import, &imports, import->client == client))
        free_import(import);
    release_uuids(client);
    while (FIND(region, &regions, region->client == client))
        free_region(region);
    FOR_EACH_SLICE(slice) amd_iommu_unbind_pasid(slices[slice].pdev, client->pasid);
    // The bridge has now seen the mistake, and a queue that ran on would write to freed pages.
    if (makes("leave-queue"))
        free_queues(client);
    while (FIND(response, &client->responses, true))
        DROP(response);
    withdraw(&client->handled);
    withdraw(&client->triggered);
    if (!makes("leak-page"))
        free_page((unsigned long)client->handled.memory);
    mmdrop(client->mm);
    DROP(client);
}

static int open_client(struct file *file)
{
    struct client *client;
    u32 pasid = 1;
    int slice, error;

    while (FIND(client, &clients, client->pasid == pasid))
        pasid++;
    ADD(client, &clients);
    *client = (struct client){client->list, LIST_HEAD_INIT(client->responses), current->tgid,
                              current->mm, pasid};
    mmgrab(client->mm);
    client->handled = (struct offer){.memory = zeroed_pages(PAGE_SIZE), .size = PAGE_SIZE};
    client->triggered = (struct offer){.memory = triggered, .size = PAGE_SIZE, .read_only = true};
    publish(client, &client->handled);
    publish(client, &client->triggered);
    file->private_data = client;
    error = client->handled.memory ? 0 : -ENOMEM;
    FOR_EACH_SLICE(slice) error = error ?: amd_iommu_bind_pasid(slices[slice].pdev, pasid, current);
    if (error)
        free_client(client);
    return error;
}

static int zhpe_release(struct inode *inode, struct file *file)
{
    mutex_lock(&big_lock);
    free_client(file->private_data);
    mutex_unlock(&big_lock);
    return 0;
}

static __poll_t poll_vector(struct file *file, poll_table *table)
{
    u32 *handled = file->private_data, vector = iminor(file_inode(file));

    poll_wait(file, &events, table);
    if (makes("lock-with-interrupts")) {
        spin_lock(&counters_lock);
        spin_unlock(&counters_lock);
    }
    return READ_ONCE(triggered[vector]) == READ_ONCE(handled[vector]) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static int release_vector(struct inode *inode, struct file *file)
{
    put_page(virt_to_page(file->private_data));
    return 0;
}

static const struct file_operations vector_operations = {
    .owner = THIS_MODULE, .poll = poll_vector, .release = release_vector};

// The file keeps the page of handled counters, since it may outlive its client.
static int open_vector(struct file *file, struct client *client, int slice, int vector)
{
    int number = vector * clump(slice);

    while (!queues[RDM][slice][number].registers)
        if (++number % clump(slice) == 0)
            return -ENXIO;
    file->private_data = client->handled.memory;
    get_page(virt_to_page(file->private_data));
    file->f_op = &vector_operations;
    return 0;
}

static int zhpe_open(struct inode *inode, struct file *file)
{
    int minor = iminor(inode), error;
    struct client *client;

    mutex_lock(&big_lock);
    FIND(client, &clients, client->process == current->tgid);
    if (minor == MAIN_MINOR)
        error = client ? -EBUSY : open_client(file);
    else
        error = client ? open_vector(file, client, minor / VECTORS, minor % VECTORS) : -ENOENT;
    mutex_unlock(&big_lock);
    return error ?: stream_open(inode, file);
}

static const struct file_operations operations = {.owner = THIS_MODULE,
                                                  .open = zhpe_open,
                                                  .release = zhpe_release,
                                                  .read = zhpe_read,
                                                  .write = zhpe_write,
                                                  .poll = zhpe_poll,
                                                  .mmap = zhpe_mmap};
